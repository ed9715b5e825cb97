# Segmenting a survey of car buyers, after Chen, Liu and Wan (2023), in R alone.
#
#   Rscript segment_workflow.R SURVEY.csv OUT_FOLDER
#
# With no arguments, or sourced in RStudio, it makes a small synthetic survey. For your own, edit
# the settings below. `pykit segment` with the same spec gives the same segments, numbered from 0.

library(cluster)
suppressPackageStartupMessages(library(survey))

# ---- Settings -----------------------------------------------------------------------------------

seed <- 1
ks <- 2:8
coding <- "balanced" # or "paper": one-hot columns, integer codes and unscaled numbers
resampled_rows <- NA # NA keeps the survey's size; the paper draws 25,010

numeric_variables <- "age"
nominal_variables <- c("region", "marriage", "sex", "children")
ordinal_variables <- list(
  city_tier = paste("Tier", 1:5),
  education = c("High school or below", "College", "Bachelor", "Master or above"),
  income = c(
    "Under 50,000", "50,000 to 100,000", "100,000 to 150,000", "150,000 to 200,000",
    "200,000 to 300,000", "300,000 to 500,000", "500,000 to 1,000,000"
  )
)
valid_ages <- c(18, 90)
age_breaks <- c(26, 31, 36, 41, 46, 51) # where each age band after the first begins
birth_breaks <- seq(1965, 2000, by = 5) # likewise for generations
survey_year <- 2023

# The market, from the paper's Table 1.
margins <- list(
  sex = c(Female = 0.195, Male = 0.805),
  city_tier = setNames(c(0.17, 0.43, 0.18, 0.14, 0.08), ordinal_variables$city_tier)
)

# ---- 1. Read and clean --------------------------------------------------------------------------

# Generated buyers, with too many women and big-city dwellers, so that there is something to adjust.
synthetic_survey <- function(rows) {
  draw <- function(levels, shares) sample(levels, rows, replace = TRUE, prob = shares)
  age <- pmin(pmax(round(rnorm(rows, 33.5, 6.5)), 18), 60)
  married <- runif(rows) < plogis((age - 25) / 2.5)
  data.frame(
    region = draw(
      c("Northeast", "North China", "East China", "South China", "Central China", "Southwest"),
      c(5, 16, 22, 21, 18, 14)
    ),
    city_tier = draw(ordinal_variables$city_tier, c(25, 40, 17, 12, 6)),
    education = draw(ordinal_variables$education, c(4.7, 38.4, 54.9, 2.1)),
    marriage = ifelse(married, "Married", "Unmarried"),
    income = draw(ordinal_variables$income, c(1, 5, 14, 23, 31, 21, 5)),
    sex = draw(c("Male", "Female"), c(70, 30)),
    children = ifelse(married & runif(rows) < plogis((age - 27) / 3), "Yes", "No"),
    age = age
  )
}

arguments <- if (interactive()) character() else commandArgs(trailingOnly = TRUE)
out <- arguments[2] # without a folder, the results are only printed
files <- file.path(out, c("segments.csv", "scores.csv", "portraits.csv"))
if (any(file.exists(files))) stop(out, " already holds results; choose another folder.")
if (length(arguments) >= 1) {
  answers <- read.csv(
    arguments[1], check.names = FALSE, strip.white = TRUE, na.strings = c("", "NA"),
    fileEncoding = "UTF-8-BOM"
  )
} else {
  message("No survey was given, so this is a synthetic one.")
  set.seed(seed)
  answers <- synthetic_survey(600)
}

wanted <- c(numeric_variables, nominal_variables, names(ordinal_variables))
if (length(lacking <- setdiff(wanted, names(answers)))) {
  stop("The survey lacks ", toString(lacking), "; edit the settings at the top of this script.")
}
answers <- answers[intersect(names(answers), wanted)]
for (name in nominal_variables) {
  labels <- unique(na.omit(answers[[name]]))
  answers[[name]] <- factor(answers[[name]], labels[order(tolower(labels), method = "radix")])
}
for (name in names(ordinal_variables)) {
  if (length(unknown <- setdiff(na.omit(answers[[name]]), ordinal_variables[[name]]))) {
    stop(name, " has labels that the settings lack: ", toString(unknown))
  }
  answers[[name]] <- factor(answers[[name]], ordinal_variables[[name]], ordered = TRUE)
}

# A missing answer does not cost a row; an impossible age, or no answer at all, does.
impossible <- !is.na(answers$age) & (answers$age < valid_ages[1] | answers$age > valid_ages[2])
row <- which(!impossible & rowSums(!is.na(answers)) > 0)
message(length(row), " rows kept, ", nrow(answers) - length(row), " rejected.")
answers <- answers[row, ]

band <- function(x, breaks) {
  cut(x, c(-Inf, breaks, Inf), right = FALSE, ordered_result = TRUE, dig.lab = 4)
}
answers$age_band <- band(answers$age, age_breaks)
answers$generation <- band(survey_year - answers$age, birth_breaks)

# Age and its two derivatives share the weight of one variable.
priority <- setNames(rep(1, ncol(answers)), names(answers))
priority[c("age", "age_band", "generation")] <- 1 / 3

# ---- 2. Adjust the sample to the market ---------------------------------------------------------

if (anyNA(answers[names(margins)])) stop("rake() needs an answer to ", toString(names(margins)))
population <- lapply(names(margins), function(name) {
  totals <- nrow(answers) * margins[[name]] / sum(margins[[name]])
  setNames(data.frame(names(totals), totals, row.names = NULL), c(name, "Freq"))
})
design <- svydesign(ids = ~1, weights = rep(1, nrow(answers)), data = answers)
raked <- rake(
  design, lapply(names(margins), reformulate), population,
  control = list(maxit = 200, epsilon = 1e-12)
)
weight <- weights(raked)

# kmeans() takes no weights, so draw rows in proportion to them, at evenly spaced points.
size <- if (is.na(resampled_rows)) nrow(answers) else resampled_rows
set.seed(seed)
draws <- diff(c(0, floor(cumsum(weight) / sum(weight) * size + runif(1))))
drawn <- rep(seq_len(nrow(answers)), draws)

# ---- 3. Code ------------------------------------------------------------------------------------

blocks <- lapply(answers, function(answer) {
  if (!is.factor(answer) || is.ordered(answer)) {
    return(matrix(as.numeric(answer) - is.factor(answer)))
  }
  outer(as.integer(answer), seq_len(nlevels(answer)), "==") + 0
})
everyone <- do.call(cbind, blocks)
variable <- rep(names(blocks), vapply(blocks, ncol, 1L))

# Each variable's columns share one divisor, so that their variances add up to its priority.
means <- colMeans(everyone[drawn, ], na.rm = TRUE)
variances <- apply(everyone[drawn, ], 2, var, na.rm = TRUE)
divisors <- sqrt(ave(variances, variable, FUN = sum) / unname(priority[variable]))
gaps <- is.na(everyone)
everyone[gaps] <- means[col(everyone)[gaps]]
if (coding == "balanced") {
  everyone <- scale(everyone, center = means, scale = divisors)
  # The last bit would otherwise settle the many exact ties among categorical answers.
  everyone <- round(everyone * 2^32) / 2^32
}
x <- everyone[drawn, ]

# ---- 4. Cluster, and choose k -------------------------------------------------------------------

distances <- dist(x) # 2.5 GB at 25,010 rows
fits <- list()
scores <- data.frame(k = ks, silhouette = NA, sse = NA, smallest_share = NA)
for (i in seq_along(ks)) {
  set.seed(seed)
  fits[[i]] <- kmeans(x, ks[i], nstart = 10, iter.max = 100)
  widths <- silhouette(fits[[i]]$cluster, distances)
  scores$silhouette[i] <- mean(widths[, "sil_width"])
  scores$sse[i] <- fits[[i]]$tot.withinss
  scores$smallest_share[i] <- min(fits[[i]]$size) / size
}
sizeable <- scores$smallest_share >= 0.02
best <- which.max(ifelse(sizeable | !any(sizeable), scores$silhouette, -Inf))

# Every respondent, drawn or not, joins the nearest centre.
squares <- apply(fits[[best]]$centers, 1, function(centre) colSums((t(everyone) - centre)^2))
segment <- max.col(-squares, ties.method = "first")

# ---- 5. Portray ---------------------------------------------------------------------------------

# The mean of a number, the median of an ordered answer, the commonest of any other.
typical <- function(answer) {
  if (!is.factor(answer)) {
    return(format(mean(answer, na.rm = TRUE), digits = 3))
  }
  counts <- table(answer)
  names(if (is.ordered(answer)) which.max(cumsum(counts) >= sum(counts) / 2) else which.max(counts))
}
portraits <- sapply(split(answers[drawn, ], segment[drawn]), function(members) {
  c(size = nrow(members), vapply(members, typical, ""))
})

print(scores, digits = 3, row.names = FALSE)
cat("\nk =", ks[best], "has the highest silhouette.\n\n")
print(portraits, quote = FALSE)

if (!is.na(out)) {
  dir.create(out, showWarnings = FALSE, recursive = TRUE)
  write.csv(data.frame(row, segment, raked_weight = weight, draws), files[1], row.names = FALSE)
  write.csv(scores, files[2], row.names = FALSE)
  write.csv(portraits, files[3])
}

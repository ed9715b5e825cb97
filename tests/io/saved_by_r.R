# Files as R itself saves them, for the reading tests.
save_examples <- function(folder) {
  answers <- data.frame(
    rating = factor(c("low", "high", NA), c("low", "mid", "high"), ordered = TRUE),
    owner = c(TRUE, NA, FALSE),
    cars = c(1L, NA, 3L),
    city = c("\u4e0a\u6d77", NA, "K\u00f6ln"),
    day = as.Date(c("2020-08-01", NA, "2020-08-03")),
    start = as.POSIXct(c("2020-08-01 08:30", NA, "2020-08-03 09:00"), tz = "Asia/Shanghai"),
    ride = as.difftime(c(1.5, NA, 20), units = "mins")
  )
  tibble <- structure(answers, class = c("tbl_df", "tbl", "data.frame"))
  scores <- matrix(1:4, 2, dimnames = list(NULL, c("a", "b")))
  note <- "not a table"
  saveRDS(tibble, file.path(folder, "answers.rds"))
  save(answers, scores, note, file = file.path(folder, "both.RData"), compress = "xz")
  fit <- glm(am ~ wt, binomial, mtcars)
  save(fit, scores, file = file.path(folder, "ascii.RData"), ascii = TRUE)
  TRUE
}

# The classes of haven, Hmisc, bit64 and sf, built as their manuals describe them.
save_kinds <- function(folder) {
  labelled <- function(x, ...) {
    structure(x, ..., class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", typeof(x)))
  }
  words <- c(1001L, 0L, -1L, -1L, 0L, NA)
  bits <- readBin(writeBin(words, raw(), endian = "little"), "double", 3, endian = "little")
  points <- lapply(0:2, function(i) structure(c(4.5, 50) + i, class = c("XY", "POINT", "sfg")))
  crs <- structure(list(input = "EPSG:4326", wkt = 'GEOGCRS["WGS 84"]'), class = "crs")
  fit <- glm(am ~ wt, binomial, mtcars)
  table <- list(
    haven = labelled(c(3, 1, 9), labels = c(low = 1, mid = 2, high = 3, no = 9), na_values = 9),
    age = labelled(c(30L, 98L, NA), labels = c(refused = 98L), na_range = c(97, 99)),
    sex = labelled(c("m", "f", NA), labels = c(male = "m", female = "f")),
    hmisc = structure(factor(c("b", "a", "b")), label = "A", class = c("labelled", "factor")),
    big = structure(bits, class = "integer64"),
    clock = as.POSIXlt(c("2020-08-01 08:30", NA, "2020-01-03 09:00"), tz = "Europe/Paris"),
    gap = addNA(factor(c("x", NA, "x"))),
    m = cbind(a = 1:3, b = 4:6),
    scaled = scale(1:3),
    inner = data.frame(z = c("1,2", "-", "None")),
    ticks = list(c(1, 2), NULL, 3),
    fits = list(fit, fit, fit),
    geometry = structure(points, class = c("sfc_POINT", "sfc"), crs = crs),
    age = 7:9
  )
  table <- structure(table, class = c("sf", "data.frame"), row.names = 1:3)
  helper <- compiler::cmpfun(function(x, ...) lapply(x, function(y) y + 1))
  curve <- nls(mpg ~ a + b / wt, mtcars, list(a = 1, b = 10))
  bytes <- as.raw(1:5)
  attached <- as.environment("package:stats")
  path <- file.path(folder, "workspace.RData")
  account <- methods::setRefClass("Account", fields = list(a = "numeric"), where = globalenv())
  many <- paste0("v", 1:2000)
  for (name in many) assign(name, 1)
  others <- c("fit", "helper", "curve", "bytes", "attached", "account", many)
  suppressWarnings(save(list = c(others, "table"), file = path))
  TRUE
}

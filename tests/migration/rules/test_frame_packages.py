# ruff: noqa: E501
from tests.migration.rules.harness import rule_tests

test_packages = rule_tests(
    r"""
f <- readr::read_csv("d.csv", show_col_types = FALSE)
readr::write_csv(f, "out.csv")
readr::write_tsv(d, "out.tsv", na = "")
f <- readr::read_tsv("out.tsv", col_types = readr::cols(n = "i", g = readr::col_factor()))
f <- readr::read_delim("d.csv", ",", skip = 1, col_names = FALSE, n_max = 5)
f <- data.table::fread("d.csv", drop = 1)
writexl::write_xlsx(d, "d.xlsx")
f <- readxl::read_excel("d.xlsx", na = "Fig")
f <- readxl::read_excel("d.xlsx", 1, range = "B2:D4", col_names = FALSE)
openxlsx::write.xlsx(d[1:4], "e.xlsx")
f <- openxlsx::read.xlsx("e.xlsx")
f <- openxlsx::read.xlsx("e.xlsx", 1, startRow = 2, colNames = FALSE)
readxl::excel_sheets("d.xlsx")
knitr::kable(head(d), digits = 2, caption = "First rows")
print(knitr::kable(table(d$g, d$h)))
knitr::kable(summary(d[1:2]))
psych::describe(d[c("x", "n", "g")])
psych::describe(d$y, skew = FALSE)
psych::describe(d[1:2], skew = FALSE, ranges = FALSE)
pillar::glimpse(d)
psych::describeBy(d[c("x", "y")], d$h)
e1071::skewness(d$x, na.rm = TRUE)
e1071::kurtosis(d$y, type = 2)
moments::skewness(d$x)
moments::kurtosis(d[c("x", "y")], na.rm = TRUE)
long <- reshape2::melt(d[c("g", "h", "x", "y")])
reshape2::melt(d, id = "g", measure = c("x", "n"), value.name = "v", na.rm = TRUE)
reshape2::melt(table(d$g, d$n))
reshape2::dcast(long, g ~ variable + h, mean, na.rm = TRUE)
reshape2::dcast(long, g + h ~ ., sum)
reshape2::dcast(d, y + g ~ h, value.var = "x")
reshape2::dcast(d, g ~ b, value.var = "s")
library(sf)
p <- st_as_sf(na.omit(d[c("x", "y", "g")]), coords = c("x", "y"), crs = 4326)
q <- st_transform(p, 3857)
st_coordinates(st_transform(q, st_crs(p)))
zones <- st_buffer(head(q, 3), 3e5)
as.numeric(st_area(zones))
st_centroid(st_geometry(zones))
st_join(q, zones)
st_drop_geometry(st_join(q, zones, join = st_within, left = FALSE))
st_join(p, p)
nc <- st_read(system.file("shape/nc.shp", package = "sf"), quiet = TRUE)  # stays in R
class(nc)
st_crs(nc)$epsg
st_bbox(nc)
st_is_longlat(nc)
p <- st_transform(nc, 32119)
st_is_valid(p)
p$km <- as.numeric(st_area(p)) / 1e6
st_area(nc)
ce <- st_centroid(p)
bu <- st_buffer(ce[1:3, ], 10000)
u <- st_union(p)
st_convex_hull(u)
st_distance(ce[1:3, ])
st_join(ce["NAME"], p[, "FIPS"])
lengths(st_intersects(p, ce))
st_intersects(bu, p, sparse = FALSE)
ce[bu, ]
p[1:3, c("NAME", "AREA")]
st_filter(p, bu)
st_nearest_feature(ce[1:3, ], ce[4:9, ])
pts <- st_as_sf(data.frame(lon = runif(300, -84, -76), lat = runif(300, 34, 36.6)), coords = c("lon", "lat"), crs = st_crs(nc))
st_join(pts, nc["NAME"])
st_distance(pts[1:4, ], pts[5:7, ])
dplyr::select(dplyr::left_join(nc, data.frame(NAME = "Ashe", w = 1), by = "NAME"), NAME, w)
few <- p[1:8, ]
plot(few["AREA"])
plot(few["NAME"], main = "Counties")
plot(st_geometry(few), col = 2:3, border = "grey")
plot(st_centroid(st_geometry(few)), add = TRUE, pch = 3)
plot(st_boundary(st_geometry(few)))
library(data.table)
t <- as.data.table(d)
t[x > 1 & h == "no"]
t[order(g, -y), .(g, y)]
t[1:2, c("x", "s")]
t[, 2:3]
t[, -"s"]
t[b == TRUE, .N]
t[, .(total = sum(y), max(n))]
t[, .N, by = g]
t[y > 5, .(m = mean(x), n = .N), keyby = .(g, big = y > 8)]
t[, lapply(.SD, mean), by = "g,h", .SDcols = c("x", "y")]
t[, share := y / sum(y)]
t[, `:=`(one = 1, s = NULL)]
t[x > 1, label := paste(g, h)]
t[is.na(x), x := 0]
t[, centred := y - mean(y), by = h]
setnames(t, "x", "first")
setorder(t, -n, g)
u <- data.table(k = e$g, v = 1)
uniqueN(t$g)
fwrite(u, "u.csv")
u <- as.data.table(d)
et <- fread("e.csv")
u[x > 0, .(m = mean(y), .N), by = g]
u[, .N, keyby = .(g, h)]
u[, .SD[1], by = g]
u[!is.na(y), .SD[which.max(y)], by = g]
u[, `:=`(a = 1, b2 = y + 1)]
u[, c("a", "b2") := NULL]
u[, m := y / sum(y), by = g]
u[, l := shift(y), by = g]
u[, k := .GRP, by = g]
u[, f := fifelse(y > 5, "a", "b")]
u[, f := fcase(y > 5, "a", default = "b")]
cols <- c("x", "y")
u[, (cols) := lapply(.SD, round), .SDcols = cols]
u[s %like% "a" & y %between% c(1, 9)]
setcolorder(u, "g")
merge(u, et, by = "g", all.x = TRUE, allow.cartesian = TRUE)
merge(u, et, by = "g", all = TRUE, allow.cartesian = TRUE)
et[u, on = "g", allow.cartesian = TRUE]
u[et, on = .(g), nomatch = NULL, .(g, w, y), allow.cartesian = TRUE]
rbindlist(list(a = et, b = et), idcol = "id")
rbindlist(list(et, u), fill = TRUE)
unique(u, by = "g")
dcast(u, s ~ h, value.var = "y", fun.aggregate = mean)
setDF(et)
""",
    cases=("clean", "gaps"),
)  # R takes seconds to load these packages

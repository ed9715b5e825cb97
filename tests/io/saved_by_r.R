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
  TRUE
}

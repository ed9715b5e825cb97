# The session's default graphics device, which lasts between calls and hands over its pages.

devices <- new.env()
page_settings <- list(width = 7, height = 5, units = "in", res = 110)
if (capabilities("cairo")) page_settings$type <- "cairo"

open_png <- function(path) do.call(grDevices::png, c(gsub("%(?!05d)", "%%", path, perl = TRUE), page_settings))

options(device = function(...) {
  folder <- file.path(scratch, sprintf("device-%05d", length(devices) + 1))
  dir.create(folder)
  open_png(file.path(folder, "%05d.png"))
  grDevices::dev.control("enable")
  device <- list(number = grDevices::dev.cur(), folder = folder, sent = character())
  devices[[basename(folder)]] <- list2env(device)
})

# The files of the pages that are new or changed. A page keeps its file's name as it grows.
drawn_pages <- function() {
  unlist(lapply(ls(devices), function(name) {
    device <- devices[[name]]
    files <- list.files(device$folder, "^[0-9]+[.]png$", full.names = TRUE)
    # A page's file is filled when the next page starts or the device closes.
    finished <- files[file.size(files) > 0]
    new <- setdiff(finished, device$sent)
    device$sent <- finished
    c(new, if (is_open(device)) copy_of_page(device, length(finished) + 1))
  }))
}

# Its number may by now belong to a device that the user opened.
is_open <- function(device) {
  entry <- if (device$number %in% grDevices::dev.list()) baseenv()$.Devices[[device$number]]
  grepl(basename(device$folder), paste0("", attr(entry, "filepath")), fixed = TRUE)
}

copy_of_page <- function(device, page) {
  current <- grDevices::dev.cur()
  on.exit(grDevices::dev.set(current))
  grDevices::dev.set(device$number)
  drawn <- grDevices::recordPlot()
  if (identical(list(page, drawn[[1]]), device$drawn)) {
    return(NULL)
  }
  device$drawn <- list(page, drawn[[1]])
  path <- file.path(device$folder, sprintf("%05d.so-far.png", page))
  open_png(path)
  tryCatch(grDevices::replayPlot(drawn), finally = grDevices::dev.off())
  if (isTRUE(file.size(path) > 0)) path
}

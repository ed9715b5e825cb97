# ruff: noqa: E501
"""Plots are assigned here, so that they are judged by their data without being drawn."""

from tests.migration.rules.harness import rule_tests

test_plots = rule_tests("""
library(ggplot2)
p <- ggplot(d, aes(log(y), x / n, colour = g, shape = x > 1)) + ggtitle(paste(nrow(d), "rows"))
look <- theme_bw(14) + theme(plot.title = element_text(hjust = 0.5, size = rel(2)))
q <- p + geom_point(size = 2) + geom_line(aes(group = h), linewidth = 1) +
  geom_text(aes(label = s), vjust = -1) + guides(shape = "none") +
  scale_colour_manual("G", values = c(a = "red", b = "gray40", c = "blue")) +
  facet_wrap(~h, scales = "free") + xlim(1, 3) + look
q <- ggplot(d, aes(y = s, fill = b)) + geom_bar(position = "fill") +
  geom_text(aes(label = after_stat(count)), stat = "count", position = position_fill(0.5)) +
  scale_fill_brewer(palette = "Set2") + facet_grid(h ~ .)
q <- ggplot(d, aes(reorder(g, y), x, fill = h)) + geom_col(position = "dodge") + coord_flip() +
  geom_errorbar(aes(ymin = x - 1, ymax = x + n), position = position_dodge(0.9), width = 0.2) +
  geom_count(aes(y = n)) + geom_dotplot(binaxis = "y", stackdir = "center")
q <- ggplot(d, aes(y, fill = h)) + geom_histogram() + geom_freqpoly(bins = 5, boundary = 0) +
  geom_histogram(aes(y = ..density..), binwidth = 0.1) + geom_density(adjust = 2) + stat_ecdf() +
  geom_vline(aes(xintercept = mean(y, na.rm = TRUE))) + scale_x_log10()
q <- ggplot(d, aes(x, g, fill = h)) + geom_boxplot(outlier.shape = NA, varwidth = TRUE) +
  geom_violin(trim = FALSE) + geom_jitter(shape = 1) + stat_summary() +
  stat_summary(fun = median, geom = "bar")
q <- ggplot(d, aes(y, x)) + geom_smooth() + stat_ellipse() + geom_area(aes(fill = h)) +
  stat_smooth(method = lm, formula = y ~ log(x), se = FALSE) + geom_abline() +
  geom_smooth(aes(y = as.numeric(b)), method = "glm", method.args = list(family = "binomial"))
q <- ggplot(d, aes(sample = x)) + stat_qq() + stat_qq_line() +
  stat_function(fun = dnorm, args = list(sd = 2), xlim = c(0, 1), inherit.aes = FALSE)
q <- ggplot(d, aes(g, factor(n), fill = y)) + geom_tile() + scale_fill_viridis_c() +
  scale_x_discrete(limits = c("c", "a")) + annotate("text", x = 1, y = 1:2, label = c("u", "v"))
q <- qplot(as.Date(day), y, data = d, geom = "line", colour = I("red"), main = "m")
q <- ggplot(d, aes("", y, fill = g)) + geom_col(width = 1) + coord_polar("y")
m <- na.omit(d[c("x", "y", "n", "g")])
q <- ggcorrplot::ggcorrplot(cor(m[1:3]), hc.order = TRUE, type = "lower", lab = TRUE)  # not on: one row, empty
q <- ggcorrplot::ggcorrplot(cor(m[1:3]), "circle", colors = c("red", "gray90", "blue"))  # not on: one row, empty
library(ggfortify)
q <- autoplot(prcomp(m[1:3]), data = m, colour = "g", loadings.label = TRUE)  # not on: one row, empty
q <- ggpubr::ggscatter(m, "x", "y", label = "g", repel = TRUE)  # not on: empty
q <- ggpubr::ggscatter(m, "x", "y", add = "reg.line", cor.coef = TRUE, cor.method = "kendall")  # not on: empty
q <- ggplot(d, aes(x, y, colour = g)) + ggpubr::stat_cor() + facet_wrap(~h) +
  ggpubr::stat_cor(aes(y = n), method = "spearman", label.x = 0, label.y = 1:4, p.accuracy = 0.001)
q <- ggplot(d, aes(y, y + x / 9)) + ggpubr::stat_cor(r.accuracy = 0.001)
q <- ggplot(d, aes(x, y)) + geom_bin2d() + geom_bin_2d(aes(weight = n), binwidth = c(2, 5)) +
  stat_bin2d(aes(fill = after_stat(density)), bins = c(3, 4), drop = FALSE)
page <- gridExtra::arrangeGrob(p + geom_point(), gridExtra::arrangeGrob(grobs = list(q, q), nrow = 1))
q <- ggplot(data.frame(x = c(0, 4, 8, 12, 16, 24), y = c(3, 1, 4, 1, 5, 9)), aes(x, y)) +
  geom_smooth() + geom_step(aes(colour = "a"), color = "black")
q <- ggplot(d, aes(x, y)) + geom_smooth(span = 1.2)  # stays in R
q <- last_plot()  # stays in R
some <- lapply(1:2, function(k) ggplot(d, aes(x * k, y)) + geom_point())
names(d)[1:3] <- c("Income..k..", "exit()", "np")
q <- ggplot(d, aes(Income..k.., `exit()`, colour = "stat(..x..)", alpha = np)) +
  geom_point(aes(size = Income..k.. * `exit()`))
q <- ggplot(d, aes(g, np)) + scale_y_continuous(sec.axis = sec_axis(~ . * 2))  # stays in R
""")

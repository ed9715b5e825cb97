PYTHON ?= python3
BIN := .venv/bin
# Suggests in DESCRIPTION: only the tests need these.
TEST_R_PACKAGES := broom car caret caTools corrplot data.table dendextend dplyr e1071 effsize factoextra faraway flexclust forcats foreign fpc ggcorrplot ggfortify ggplot2 glue plyr haven here knitr lme4 lmtest lsr lubridate magrittr MASS Metrics moments nlme nortest openxlsx pROC psych pwr purrr RColorBrewer readr readxl reshape2 ROCR rpart.plot sampling sandwich scales scatterplot3d sf stringr tidyr tseries writexl zoo

.PHONY: demo test lint docs bench install setup

demo: setup  ## Port an R script, and run both papers' workflows on synthetic data
	$(BIN)/pykit demo --out out/demo

test: install  ## Run the tests, the docstring examples and the vignettes
	$(BIN)/pykit setup $(TEST_R_PACKAGES:%=--r-package %) || echo "Going on without R's test packages."
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: setup  ## Render the manual, the vignettes and the reference into site/
	$(BIN)/sphinx-build -E -W --keep-going -d build/doctrees -c docs . site

bench: setup  ## Time everything beside its fastest peers
	$(BIN)/pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks.large_flow
	$(BIN)/python -m benchmarks.large_survey --no-duplicates
	$(BIN)/python -m benchmarks

# Where Python writes no bytecode itself, each process would compile every edited file again.
install: .venv/installed
	$(BIN)/python -m compileall -q pykit

# Without the reference engines everything still runs natively; CI's tests then fail.
setup: install
	$(BIN)/pykit setup || echo "Going on without the reference engines."

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

"""The calls of R's survey package, with its formulas, on pykit's designs and estimates."""

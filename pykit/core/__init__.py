"""What every method stands on: engines, results, argument checks, threads and errors."""

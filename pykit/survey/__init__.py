"""Survey weights and estimates."""

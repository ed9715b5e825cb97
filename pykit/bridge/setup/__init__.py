"""Installing and finding the reference engines."""

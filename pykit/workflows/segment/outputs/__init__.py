"""The portraits, findings, files and pages of a segmentation."""

"""Distances, trees and partitions in the forms that R gives them."""

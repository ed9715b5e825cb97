"""Result folders, pages and the style of figures."""

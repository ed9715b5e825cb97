"""Tables and geometry in; result folders and pages out."""

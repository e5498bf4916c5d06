"""What is measured, and how it is set against chance."""

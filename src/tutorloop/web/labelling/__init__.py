"""Teachers' labels on answers in students' own words, and the markers that learn from them."""

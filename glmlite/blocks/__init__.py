"""Design matrices cut into blocks of rows, and the map-and-sum that every computation runs over them."""

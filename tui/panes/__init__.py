"""The parts of the coding screen: the article, the form and the bar above them."""

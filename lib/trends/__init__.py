"""Each run's figures over time, and the page that shows them."""

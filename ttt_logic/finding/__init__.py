"""From matches to results: objectives, variety, workers and result files."""

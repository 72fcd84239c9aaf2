"""A study: its parameters, its graph, running one stage, and MLflow."""

"""Events: their fields, their checks, and their form as columns. This layer knows nothing of ratings."""

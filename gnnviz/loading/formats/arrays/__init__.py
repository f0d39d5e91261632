"""Files of arrays: NumPy's and MATLAB's, read by the names that their arrays customarily have."""

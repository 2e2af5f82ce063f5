"""What Tutti needs Python for: compiling Triton, calling users' functions, and reading a kernel's launch."""

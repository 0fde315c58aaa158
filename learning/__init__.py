import os

# PyTorch's threads spin while they wait for each other, which is ruinous once another process
# wants the same cores. OpenMP reads this when it loads, so it comes before any model's import.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

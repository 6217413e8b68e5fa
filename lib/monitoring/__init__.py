"""Production traffic: its reports, and the decision on a canary."""

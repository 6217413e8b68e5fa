"""Finding and replacing personal details, and the policy that asks for it."""

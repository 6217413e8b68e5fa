"""Each flow as a plain function, which needs no Prefect. The module of the same name one level up makes it a flow."""

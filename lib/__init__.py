"""What the steps are made of, with no Prefect. Private: any name here may change."""

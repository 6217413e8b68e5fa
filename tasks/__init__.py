"""The steps of the pipeline. Private: any name here may change."""

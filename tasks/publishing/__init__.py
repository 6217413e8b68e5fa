"""From a comparison to its reports, its trend and its event."""

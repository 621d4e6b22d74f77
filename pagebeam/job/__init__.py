"""A job's work, without Beam: settings, planning units, extracting one, its parts and its marker."""

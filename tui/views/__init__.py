"""The screens of the desk. Each turns an action into one call, and draws the result."""

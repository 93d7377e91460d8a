"""The desk's screens. Each is built on `base`, and none imports the app.

`coding` is the main one, and most others are a table or a page from `listing`. `editing` and
`rulings` are not screens, but actions and inputs that screens use.
"""

"""Every command, declared once. Menus, the toolbar, shortcuts and the command palette are built from these."""

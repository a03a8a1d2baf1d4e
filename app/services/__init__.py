"""What changes the state or works from it: jobs, editing, workspaces, export, fine-tuning."""

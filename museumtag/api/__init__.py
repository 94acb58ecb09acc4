"""One typed function a job, shared by the commands and by Python users. Each imports its method when it runs."""

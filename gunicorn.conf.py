"""What `gunicorn app:server` does when started from this folder."""

workers = 2
threads = 8  # the default worker has one, and is killed when an upload takes 30 seconds
control_socket_disable = True

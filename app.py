"""EpiLoupe's web app. `server` is for gunicorn, `main` for the command line."""

import argparse
import logging
from pathlib import Path

import dash
import waitress
from dash import _dash_renderer

from analysis import __version__
from analysis.reading.limits import MAX_FILE_BYTES
from backend import config, jobs, web
from components.shell import INDEX, ROUTING, shell

HERE = Path(__file__).parent


def create_app() -> dash.Dash:
    _dash_renderer._set_react_version("19.2.4")  # Mantine renders nothing on Dash's default
    app = dash.Dash(
        __name__,
        title="EpiLoupe",
        update_title=None,
        index_string=INDEX,
        use_pages=True,
        pages_folder=str(HERE / "pages"),
        assets_folder=str(HERE / "assets"),
        routing_callback_inputs=ROUTING,
        include_pages_meta=False,
        suppress_callback_exceptions=True,
        enable_mcp=False,
    )
    app.layout = shell()
    web.configure(app.server, app.csp_hashes)
    return app


app = create_app()
server = app.server


def main() -> None:
    parser = argparse.ArgumentParser(prog="epiloupe", description="Serve the EpiLoupe dashboard.")
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (%(default)s)")
    parser.add_argument("--port", type=int, default=8050, help="port to listen on (%(default)s)")
    parser.add_argument("--version", action="version", version=__version__)
    options = parser.parse_args()
    logging.basicConfig()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page load fills the queue
    try:
        listener = waitress.create_server(
            server,
            host=options.host,
            port=options.port,
            threads=8,
            max_request_body_size=MAX_FILE_BYTES + 1,
        )
    except (OSError, ValueError) as error:
        parser.exit(1, f"Cannot listen on {options.host}:{options.port}: {error}\n")
    print(
        f"EpiLoupe is at http://{options.host}:{options.port} (data in {config.data_dir()})",
        flush=True,
    )
    jobs.start_warm_up()
    listener.run()


if __name__ == "__main__":
    main()

FROM python:3.11-slim

WORKDIR /opt/epiloupe
COPY requirements.txt ./
RUN pip install --no-cache-dir -r requirements.txt
COPY . ./
RUN python -m compileall -q . && useradd --uid 10001 epiloupe && install -d -o epiloupe -m 700 /data

# The code is read-only to this user, so compiled kernels are cached with the data.
ENV EPILOUPE_DATA_DIR=/data NUMBA_CACHE_DIR=/data/kernels
USER epiloupe
VOLUME /data
EXPOSE 8050
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8050/health', timeout=20)"]
CMD ["gunicorn", "app:server", "--bind", "0.0.0.0:8050"]

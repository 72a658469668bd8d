FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir -c /source/requirements.lock "/source[postgres]" && rm -r /source

# The model is part of the image, so a container needs no internet.
ENV TUTORLOOP_MODELS=/models TUTORLOOP_DATA=/data TUTORLOOP_HOST=0.0.0.0
RUN tutorloop models && useradd --uid 10001 tutorloop && install -d -o tutorloop -m 700 /data

USER tutorloop
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health', timeout=10)"]
ENTRYPOINT ["tutorloop"]
CMD ["serve"]

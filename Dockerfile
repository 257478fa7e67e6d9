FROM python:3.11-slim-trixie

RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        fonts-liberation poppler-utils postgresql-client tesseract-ocr tesseract-ocr-deu tesseract-ocr-fra \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir --constraint /source/versions.lock "/source[cluster,spacy]" \
    && useradd --create-home annexa \
    && install -d -m 700 -o annexa /data

USER annexa
ENV ANNEXA_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["annexa"]
CMD ["serve", "--host", "0.0.0.0"]

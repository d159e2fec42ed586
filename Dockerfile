FROM python:3.14-slim

WORKDIR /app
COPY . .
RUN pip install --no-cache-dir -r requirements.txt \
    && useradd --create-home yesand \
    && install -d -o yesand /data

USER yesand
ENV YESAND_HOME=/data HF_HOME=/data/models
VOLUME /data
ENTRYPOINT ["yesand"]
CMD ["run"]

FROM python:3.11-slim

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir --no-deps -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home idcurate \
    && install -d -o idcurate -m 700 /data

USER idcurate
WORKDIR /data
ENV IDCURATE_HOME=/data IDCURATE_LOG=json
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["idcurate"]
CMD ["start", "--host", "0.0.0.0"]

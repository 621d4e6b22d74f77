# One image for Dataflow's workers and for the Flex Template's launcher. Build it from the project's root:
#   docker build -f deploy/Dockerfile -t IMAGE .
ARG BEAM=2.79.0
FROM apache/beam_python3.12_sdk:${BEAM}
ARG BEAM

COPY --from=gcr.io/dataflow-templates-base/python312-template-launcher-base \
     /opt/google/dataflow/python_template_launcher /opt/google/dataflow/python_template_launcher

COPY pyproject.toml README.md LICENSE /src/
COPY pagebeam /src/pagebeam
RUN pip install --no-cache-dir "/src[aws,gcp,outlook]" "apache-beam==${BEAM}"

# Workers load the compiled page parser from here. On a kind of CPU other than the builder's, they compile it once more.
ENV NUMBA_CACHE_DIR=/var/cache/pagebeam
RUN python -c "import pagebeam; pagebeam.compile_ahead()"

COPY configs /template/configs
COPY deploy/launch.py /template/launch.py
ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/template/launch.py

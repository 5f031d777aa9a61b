- name: Install Google Benchmark # needless if the build fetches its own
  run: sudo apt-get update && sudo apt-get install -y libbenchmark-dev

- name: Install Catch2 # needless if the build fetches its own
  run: sudo apt-get update && sudo apt-get install -y catch2

// What a header gets that header_patch.c does not recognise.
#error profile-hot-path does not know this version of Google Benchmark: use 1.7 to 1.9

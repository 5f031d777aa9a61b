module example/suite

go 1.19

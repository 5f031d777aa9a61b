module example/work

go 1.19

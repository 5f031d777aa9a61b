module example/logs

go 1.19

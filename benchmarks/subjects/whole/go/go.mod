module example/whole

go 1.24

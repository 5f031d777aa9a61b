// A family is one benchmark at three sizes.
#pragma once

#include <functional>
#include <string>
#include <vector>

using Body = std::function<void()>;

struct Family {
	std::string name;
	std::vector<int> sizes;
	std::function<Body(int size)> set_up;
};

std::vector<Family> standard_families();
// Those and the C libraries'. `main` registers what it finds here.
std::vector<Family> &all_families();

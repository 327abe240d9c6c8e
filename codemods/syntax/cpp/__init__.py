"""C, C++, CUDA, HIP and Objective-C."""

// What the compute kernels share: see Kernels::dispatch.
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Input { uint source[]; };
layout(binding = 1) buffer Output { uint destination[]; };

layout(push_constant) uniform Constants {
  uint itemCount;
  uint arguments[15];
};

uint item() { return gl_GlobalInvocationID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x; }

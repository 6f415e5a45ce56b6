// What both pipelines give a shader, declared from their documentation. The bodies only have the right types.

#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };

float4 _Time;
float3 _WorldSpaceCameraPos;
float4x4 unity_ObjectToWorld;

half3 UnpackNormal(half4 texel) { return texel.xyz; }

#if defined(INSTANCING_ON)
static uint unity_InstanceID;
#define UNITY_VERTEX_INPUT_INSTANCE_ID uint instanceID : SV_InstanceID;
#define UNITY_SETUP_INSTANCE_ID(input) unity_InstanceID = input.instanceID;
#define UNITY_TRANSFER_INSTANCE_ID(input, output) output.instanceID = input.instanceID
#else
#define UNITY_VERTEX_INPUT_INSTANCE_ID
#define UNITY_SETUP_INSTANCE_ID(input)
#define UNITY_TRANSFER_INSTANCE_ID(input, output)
#endif

#define UNITY_VERTEX_OUTPUT_STEREO uint eye : BLENDINDICES0;
#define UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output) output.eye = 0
#define UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input) uint unity_StereoEyeIndex = input.eye;

// Land, plants and rocks: vertex colours, times a texture and a grain.

#include "Surface.hlsl"

CBUFFER_START(UnityPerMaterial)
    float4 _Color;
    float4 _GrainRepeats;
    float _GrainStrength;
CBUFFER_END

Texture2D _MainTex;
SamplerState sampler_MainTex;
Texture2D _Grain;
SamplerState sampler_Grain;

float SurfaceRise(OrogenSpot spot)
{
    return 0;
}

// The second, finer layer is for the ground underfoot.
float GrainLayers(float2 uv)
{
    return _Grain.Sample(sampler_Grain, uv).r + _Grain.Sample(sampler_Grain, 11 * uv.yx).r;
}

float GrainAt(float3 position, float3 normal)
{
    float grain = 1;
    if (_GrainRepeats.x > 0)
    {
        float3 place = position * _GrainRepeats.xxy;
        float3 sides = float3(GrainLayers(place.zy), GrainLayers(place.xz), GrainLayers(place.xy));
        grain = max(1 + 2 * _GrainStrength * (dot(sides, SideShares(normal)) - 1), 0);
    }
    return grain;
}

OrogenLook SurfaceLook(OrogenSpot spot)
{
    float4 texel = _MainTex.Sample(sampler_MainTex, spot.uvs.xy);
    OrogenLook look;
    look.normal = normalize(spot.normal);
    look.albedo = spot.colour.rgb * texel.rgb * _Color.rgb * GrainAt(spot.position, look.normal);
    look.opacity = 1;
    look.mirror = 0;
    look.cover = 1;
#if defined(_ALPHATEST_ON)
    clip(texel.a - 0.5);
#endif
    return look;
}

float4 SurfaceColour(OrogenLook look, OrogenLight light)
{
    return float4(light.diffuse, 1);
}
